"""Write the list of jars that make the local server, from Maven's own resolution. Needs `mvn`.

Each line is a SHA-256 sum and a path in a Maven repository, in class path order.
"""

import argparse
import hashlib
import os
import subprocess
import tempfile
from pathlib import Path
from shutil import which

from graphres.store.server.jars import LOCK_LIST

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphres</groupId><artifactId>server</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{neo4j}</version></dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{browser}</version>
    </dependency>
  </dependencies>
</project>"""


def lock_lines(neo4j: str, browser: str, scratch: Path) -> list[str]:
    # An empty repository, so that every jar comes from Maven Central and is checked against the sum published there.
    repository, listing = scratch / "repository", scratch / "classpath.txt"
    (scratch / "pom.xml").write_text(POM.format(neo4j=neo4j, browser=browser))
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    properties = [f"-Dmaven.repo.local={repository}", f"-Dmdep.outputFile={listing}", "-DincludeScope=runtime"]
    maven = [which("mvn") or "mvn", "--batch-mode", "--quiet", "--strict-checksums"]
    subprocess.run([*maven, *properties, goal], cwd=scratch, check=True)
    jars = map(Path, listing.read_text().strip().split(os.pathsep))
    return [f"{hashlib.sha256(jar.read_bytes()).hexdigest()}  {jar.relative_to(repository).as_posix()}" for jar in jars]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--neo4j", default="5.26.30")
    parser.add_argument("--browser", default="5.24.0")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        lines = lock_lines(arguments.neo4j, arguments.browser, Path(scratch).resolve())
    LOCK_LIST.write_text("\n".join(lines) + "\n", newline="\n")
    print(f"{len(lines)} jars in {LOCK_LIST}")


if __name__ == "__main__":
    main()
