#!/bin/bash
# Installs those packages of Debian or Ubuntu that the given tiers need and this machine lacks.
# No name here has a version in it, since each release has other versions.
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
    package) echo dpkg-dev libclang-dev ;;
    test)
        packages_of demo
        packages_of package
        echo git lintian chromium libxml2-utils python3-jsonschema python3-yaml xz-utils
        echo libcmocka-dev redis-server postgresql golang-go default-jdk-headless \
            gunicorn python3-flask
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
        echo libclang-dev libcmocka-dev
        ;;
    lint) echo clang-format clang-tidy shellcheck mypy flake8 python3-typeshed ;;
    coverage) echo gcovr ;;
    arm64)
        echo make pkgconf python3 gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm cpio
        ;;
    *) usage ;;
    esac
}

usage() {
    echo "usage: scripts/setup.sh build|demo|package|test|fuzz|mutate|lint|coverage|arm64..." >&2
    exit 2
}

is_installed() {
    # These often come from another package, which conflicts with the one that is named here.
    case $1 in
    nodejs | npm) hash node npm 2>/dev/null && return ;;
    pkgconf) hash pkg-config 2>/dev/null && return ;;
    esac
    [[ $(dpkg-query --show --showformat '${db:Status-Status} ' "$1" 2>/dev/null) == installed* ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

(($# > 0)) || usage
wanted=$(for tier in "$@"; do packages_of "$tier"; done | xargs -n 1 | sort -u)

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get, so nothing is installed. Needed, by Debian's names: ${wanted//$'\n'/ }"
    exit 0
fi

missing=()
for package in $wanted; do
    is_installed "$package" || missing+=("$package")
done

((${#missing[@]} > 0)) || exit 0

echo "Installing the missing packages: ${missing[*]}"
as_root apt-get update -qq

# A release may lack a program that only one example or test needs. apt would then install nothing.
known=$(apt-cache show --no-all-versions "${missing[@]}" 2>/dev/null || true)
offered=()
for package in "${missing[@]}"; do
    if grep -qxF "Package: $package" <<<"$known"; then
        offered+=("$package")
    else
        echo "This system has no package $package. Whatever needs it will fail." >&2
    fi
done
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${offered[@]}"
