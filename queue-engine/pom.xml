<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.siding</groupId>
    <artifactId>siding</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>queue-engine</artifactId>
  <description>The rules of a job's life.</description>

  <properties>
    <module.name>dev.siding.engine</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.siding</groupId>
      <artifactId>queue-api</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
