<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.graphflux</groupId>
    <artifactId>graphflux</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>live</artifactId>
  <description>A graph that changes while it is sampled, and scoring on it.</description>

  <dependencies>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>training</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>pipeline-stages</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>
</project>
