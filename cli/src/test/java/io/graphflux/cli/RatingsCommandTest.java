package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Regression on links, from a table of ratings to a test score. */
class RatingsCommandTest {
  private static final String IMPORT = "import --link-label-column rating --undirected";
  private static final String TRAIN =
      "train --fanout 5 --num-hidden 16 --lr 0.02 --dropout 0 --batch-size 128 --epochs 10 --json";

  @TempDir Path folder;
  private final Random random = new Random(1);

  private static Cli run(String words, Object... more) {
    return Cli.run(Stream.concat(Stream.of(words.split(" ")), Stream.of(more)).toArray());
  }

  /** The column "liked" repeats the rating, and is a feature of the edges. */
  private double rmse(IntBinaryOperator rating) throws IOException {
    List<String> rows = new ArrayList<>(List.of("user,movie,rating,liked"));
    for (int pair = 0; pair < 60 * 40; pair++) {
      int user = pair / 40;
      int movie = pair % 40;
      rows.add("u%s,m%s,%s,%3$s".formatted(user, movie, rating.applyAsInt(user, movie)));
    }
    Path table = Files.write(folder.resolve("ratings.csv"), rows);
    Path out = folder.resolve("movies");
    assertThat(run(IMPORT, "--edges", "user:rates:movie=" + table, "--out", out).out())
        .contains("a feature of 1 values from the columns \"liked\"");
    return run(TRAIN, out).lines().getLast().get("test_rmse").getAsDouble();
  }

  @Test
  void ratingsAreLearnedFromTheirUsersAndMovies() throws IOException {
    // The mean is 1.15 off.
    assertThat(rmse((user, movie) -> user % 3 - movie % 3)).isLessThan(0.3);
  }

  @Test
  void randomRatingsAreNotGivenAwayByTheirEdgesOrReverses() throws IOException {
    // The mean is 2 off.
    assertThat(rmse((_, _) -> random.nextBoolean() ? 4 : 0)).isBetween(1.9, 2.3);
  }

  @Test
  void aRareClassOfLinksIsJudgedByItsOwnPrecision() throws IOException {
    List<String> rows = new ArrayList<>(List.of("user,shop,rating"));
    for (int pair = 0; pair < 60 * 40; pair++) {
      rows.add(
          "u%s,s%s,%s"
              .formatted(pair / 40, pair % 40, random.nextInt(20) == 0 ? "fraud" : "legit"));
    }
    Path out = folder.resolve("payments");
    run(
        IMPORT,
        "--edges",
        "user:pays:shop=" + Files.write(folder.resolve("p.csv"), rows),
        "--out",
        out);
    JsonObject last = run(TRAIN, out, "--epochs", 1).lines().getLast();

    assertThat(last.get("metric").getAsString()).isEqualTo("pr_auc");
    assertThat(last.get("test_pr_auc").getAsDouble()).as("with nothing to learn").isLessThan(0.3);
    assertThat(last.getAsJsonObject("settings").get("decoder").getAsString())
        .isEqualTo("perceptron");
  }
}
