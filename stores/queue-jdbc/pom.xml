<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.siding</groupId>
    <artifactId>siding</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>queue-jdbc</artifactId>
  <description>Jobs in SQLite or PostgreSQL. The application adds the driver.</description>

  <properties>
    <module.name>dev.siding.jdbc</module.name>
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
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
