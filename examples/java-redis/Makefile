JARS = $(patsubst %,/usr/share/java/%.jar,gson jctools-core netty-buffer netty-codec \
    netty-codec-redis netty-common netty-transport)
SOURCES = $(wildcard src/*.java)
# javac ends before the JVM's second compiler would pay off, and each mutant runs it.
BRIEF = -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC
# Inline concatenation spares the JVM from generating code for it at start-up.
JAVAC = CLASSPATH=$$(echo $(JARS) | tr ' ' :) javac $(BRIEF) --release 17 -XDstringConcat=inline

.PHONY: all lint

all: build/server.jar

build/server.jar: $(SOURCES) Makefile
	$(JAVAC) -d build/classes $(SOURCES)
	printf 'Class-Path:' > build/manifest
	printf '  %s\n' $(JARS) >> build/manifest
	jar --create --file $@ --manifest build/manifest --main-class Main -C build/classes .

lint:
	$(JAVAC) -Xlint:all -Werror -d build/lint $(SOURCES)
