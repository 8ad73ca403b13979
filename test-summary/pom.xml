<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.graphflux</groupId>
    <artifactId>graphflux</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>test-summary</artifactId>
  <description>Built last, to say which tests did not run.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
    <maven.test.skip>false</maven.test.skip>
    <maven.build.timestamp.format>yyyy-MM-dd'T'HH:mm:ss'Z'</maven.build.timestamp.format>
    <summary.java>java</summary.java>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${maven.test.skip}</skip>
              <executable>${summary.java}</executable>
              <classpathScope>test</classpathScope>
              <arguments>
                <argument>-classpath</argument>
                <classpath />
                <argument>io.graphflux.summary.Skipped</argument>
                <argument>${project.basedir}/..</argument>
                <argument>${maven.build.timestamp}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Without a toolchain, "java" would be the one on the PATH, which may be older than Maven's. -->
    <profile>
      <id>own-jdk</id>
      <activation>
        <jdk>[25,)</jdk>
      </activation>
      <properties>
        <summary.java>${java.home}/bin/java</summary.java>
      </properties>
    </profile>

    <!-- The dependency only puts this module after Spark's. -->
    <profile>
      <id>spark</id>
      <dependencies>
        <dependency>
          <groupId>io.graphflux</groupId>
          <artifactId>spark</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
