#!/bin/bash
# Installs those Debian packages that the given tiers need and this machine lacks.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

packages_of() {
    case $1 in
    build)
        echo gcc libc6-dev make pkgconf libjansson-dev libyaml-dev libcurl4-openssl-dev \
            libseccomp-dev libssl-dev libmicrohttpd-dev libdw-dev libelf-dev libfaketime
        ;;
    demo)
        packages_of build
        echo libsqlite3-dev libpq-dev python3 curl
        ;;
    package) echo dpkg-dev libclang-14-dev ;;
    test)
        packages_of demo
        packages_of package
        echo git lintian chromium libxml2-utils python3-jsonschema python3-yaml
        echo libcmocka-dev redis-server postgresql golang-go default-jdk-headless \
            gunicorn python3-flask libclang-14-dev
        echo nodejs npm openssl php-cli ruby ruby-redis ruby-webrick
        # The -core packages start no daemon, and so need no init system.
        echo mariadb-server-core mariadb-client-core
        echo python3-redis python3-psycopg2 python3-pymysql python3-pymongo
        sed 's/#.*//' /dev/null examples/*/packages.txt
        ;;
    fuzz)
        packages_of build
        echo clang libclang-rt-dev
        ;;
    mutate)
        packages_of build
        echo libclang-14-dev libcmocka-dev
        ;;
    lint) echo clang-format clang-tidy shellcheck mypy flake8 python3-typeshed ;;
    coverage) echo gcovr ;;
    *) usage ;;
    esac
}

usage() {
    echo "usage: scripts/setup.sh build|demo|package|test|fuzz|mutate|lint|coverage..." >&2
    exit 2
}

is_installed() {
    # Node often comes from elsewhere, in one package that conflicts with Debian's two.
    case $1 in nodejs | npm) hash node npm 2>/dev/null && return ;; esac
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$1" 2>/dev/null) == installed* ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

(($# > 0)) || usage
wanted=$(for tier in "$@"; do packages_of "$tier"; done | xargs -n 1 | sort -u)

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. Needed, by Debian's names: ${wanted//$'\n'/ }"
    exit 0
fi

missing=()
for package in $wanted; do
    is_installed "$package" || missing+=("$package")
done

if ((${#missing[@]} > 0)); then
    echo "Installing the missing Debian packages: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi
