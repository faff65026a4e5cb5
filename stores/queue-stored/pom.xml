<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.siding</groupId>
    <artifactId>siding</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>queue-stored</artifactId>
  <description>What every stored backend runs: group commits, prefetching, leases.</description>

  <properties>
    <module.name>dev.siding.stored</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.siding</groupId>
      <artifactId>queue-threaded</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
