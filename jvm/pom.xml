<?xml version="1.0" encoding="UTF-8"?>
<!-- Describes classvault.jar to Maven repositories. scripts/assemble-jar builds it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.classvault</groupId>
  <artifactId>classvault</artifactId>
  <version>0.1.0</version>
  <description>A class loader and plugin host for encrypted, signed and remote code</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>
</project>
