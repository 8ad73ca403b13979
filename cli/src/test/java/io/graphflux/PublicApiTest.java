package io.graphflux;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Reads the sources, so that it also covers the modules that are built later or not at all. */
class PublicApiTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  private static final Pattern LIBRARY_SOURCE =
      Pattern.compile(
          "(integrations/)?(?!samples/|cli/|benchmarks/)[\\w-]+/src/main/java/io/graphflux/(?!internal/|samples/).*\\.java");

  private static final List<PublicType> TYPES = new ArrayList<>();

  private record PublicType(CompilationUnitTree file, ClassTree type) {

    String name() {
      return type.getSimpleName().toString();
    }

    Set<String> internalImports() {
      return file.getImports().stream()
          .map(line -> line.getQualifiedIdentifier().toString())
          .filter(name -> name.startsWith("io.graphflux.internal"))
          .map(name -> name.substring(name.lastIndexOf('.') + 1))
          .collect(toSet());
    }
  }

  @BeforeAll
  static void parse() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    try (Stream<Path> all = Files.walk(ROOT);
        StandardJavaFileManager files =
            compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
      List<Path> sources =
          all.filter(file -> LIBRARY_SOURCE.matcher(ROOT.relativize(file).toString()).matches())
              .toList();
      JavacTask task =
          (JavacTask)
              compiler.getTask(
                  null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
      for (CompilationUnitTree file : task.parse()) {
        for (Tree declared : file.getTypeDecls()) {
          if (declared instanceof ClassTree type && isVisible(type.getModifiers(), false)) {
            TYPES.add(new PublicType(file, type));
          }
        }
      }
    }
    assertThat(TYPES).isNotEmpty();
  }

  @Test
  void noSignatureNamesAnInternalType() {
    for (PublicType type : TYPES) {
      assertThat(signatures(type.type()).flatMap(tree -> Stream.of(tree.toString().split("\\W+"))))
          .as(type.name())
          .noneMatch(word -> word.equals("internal") || type.internalImports().contains(word));
    }
  }

  /** The types that a user of {@code type} can see. */
  private static Stream<Tree> signatures(ClassTree type) {
    boolean open = type.getKind() == Tree.Kind.INTERFACE;
    boolean components = type.getKind() == Tree.Kind.RECORD;
    List<Tree> seen = new ArrayList<>(type.getTypeParameters());
    seen.add(type.getExtendsClause());
    seen.addAll(type.getImplementsClause());
    seen.addAll(type.getPermitsClause());
    for (Tree member : type.getMembers()) {
      switch (member) {
        case ClassTree nested when isVisible(nested.getModifiers(), open) ->
            signatures(nested).forEach(seen::add);
        case VariableTree field
            when isVisible(field.getModifiers(), open)
                || (components && !field.getModifiers().getFlags().contains(Modifier.STATIC)) ->
            seen.add(field.getType());
        case MethodTree method when isVisible(method.getModifiers(), open) -> {
          seen.add(method.getReturnType());
          seen.addAll(method.getTypeParameters());
          seen.addAll(method.getThrows());
          method.getParameters().forEach(parameter -> seen.add(parameter.getType()));
        }
        default -> {}
      }
    }
    return seen.stream().filter(tree -> tree != null);
  }

  private static boolean isVisible(ModifiersTree modifiers, boolean inInterface) {
    Set<Modifier> flags = modifiers.getFlags();
    return inInterface
        ? !flags.contains(Modifier.PRIVATE)
        : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
  }
}
