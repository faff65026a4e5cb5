<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.siding</groupId>
    <artifactId>siding</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>queue-redis</artifactId>
  <description>Jobs in Redis or Valkey.</description>

  <properties>
    <module.name>dev.siding.redis</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.siding</groupId>
      <artifactId>queue-stored</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.siding</groupId>
      <artifactId>queue-json</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
    </dependency>
  </dependencies>
</project>
