<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries it would force on its users. -->
  <groupId>io.graphflux</groupId>
  <artifactId>graphflux-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <description>The versions of GraphFlux's libraries, and of the Reactor that they are tested with.</description>

  <properties>
    <reactor.version>3.8.9</reactor.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>pipeline-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>pipeline-stages</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>training</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>live</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>gpu</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>import</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>valkey</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>djl</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.graphflux</groupId>
        <artifactId>spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.projectreactor</groupId>
        <artifactId>reactor-core</artifactId>
        <version>${reactor.version}</version>
      </dependency>
      <dependency>
        <groupId>io.projectreactor</groupId>
        <artifactId>reactor-test</artifactId>
        <version>${reactor.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
