<?xml version="1.0" encoding="UTF-8"?>
<!-- scripts/assemble-repository builds this, and sets the two classvault.* properties. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.classvault</groupId>
  <artifactId>classvault-maven-plugin</artifactId>
  <version>0.1.0</version>
  <packaging>maven-plugin</packaging>
  <description>Packs a project into an encrypted, signed vault</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <prerequisites>
    <maven>3.6.3</maven>
  </prerequisites>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>8</maven.compiler.release>
    <classvault.library>target/library</classvault.library>
    <classvault.build>target</classvault.build>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>3.9.9</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>3.15.1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${classvault.build}</directory>
    <finalName>${project.artifactId}</finalName>
    <resources>
      <!-- The unpacked classvault.jar, so that the plugin is one file with no dependencies. -->
      <resource>
        <directory>${classvault.library}</directory>
        <includes>
          <include>dev/**</include>
          <include>META-INF/LICENSE</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all,-options,-processing,-classfile</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>3.15.1</version>
        <configuration>
          <goalPrefix>classvault</goalPrefix>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.3.1</version>
        <configuration>
          <excludeResources>true</excludeResources>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.11.2</version>
        <configuration>
          <!-- With release 8, javadoc 17 crashes on subpackages. -->
          <release>11</release>
          <sourcepath>src/main/java;../java</sourcepath>
          <subpackages>dev.classvault.maven</subpackages>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-deploy-plugin</artifactId>
        <version>3.1.3</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- An IDE has no unpacked classvault.jar, and takes the project in the folder above. -->
    <profile>
      <id>ide</id>
      <activation>
        <file>
          <exists>../Compile.java</exists>
        </file>
        <property>
          <name>!classvault.library</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.classvault</groupId>
          <artifactId>classvault</artifactId>
          <version>${project.version}</version>
          <scope>provided</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
