<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.graphflux</groupId>
    <artifactId>graphflux</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>training</artifactId>
  <description>Reference models, losses, Adam, metrics and layer-wise inference.</description>

  <dependencies>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>pipeline-stages</artifactId>
    </dependency>
    <dependency>
      <groupId>io.graphflux</groupId>
      <artifactId>pipeline-stages</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
      <version>1.3.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
