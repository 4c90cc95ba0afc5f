# Builds and tests every platform on a machine of its own kind. A tag such as v1.2.3 also publishes the packages.
name: build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: bash .ci/run

  platform:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-24.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, image: 'node:22-alpine' }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, image: 'node:22-alpine' }
          - { platform: win32-x64-msvc, runner: windows-2025 }
          - { platform: win32-arm64-msvc, runner: windows-11-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        if: runner.os == 'Linux'
        with:
          python-version: '3.13'
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Build and pack
        run: npm run dist -- "$PLATFORM"

      - name: Run every test
        if: ${{ !matrix.image }}
        run: npm test
        env:
          SRELAY_PROFILE: debug

      - name: Install the tarballs
        if: ${{ !matrix.image }}
        run: npm run test:install -- target/dist

      - name: Test the packed binaries on musl
        if: matrix.image
        run: |
          mkdir -p target/release
          tar -xzf "target/dist/srelay-native-$PLATFORM"-*.tgz -C target/release --strip-components=1
          cp "target/release/srelay.$PLATFORM.node" srelay.node
          docker run --rm --volume "$PWD:/srelay" --workdir /srelay "$IMAGE" \
            sh -c 'apk add bash && node --test __test__/api.test.mjs __test__/flows.test.mjs __test__/package.test.mjs'
        env:
          IMAGE: ${{ matrix.image }}

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ matrix.platform == 'linux-x64-gnu' && 'target/dist/*.tgz' || format('target/dist/*-{0}-*.tgz', matrix.platform) }}
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [check, platform]
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true

      - name: Check the tag against the version
        run: test -f "srelay-native-${GITHUB_REF_NAME#v}.tgz"

      # A package follows those that it depends on. One that an earlier attempt published is passed over.
      - name: Publish
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          version=${GITHUB_REF_NAME#v}
          tag=$([[ $version == *-* ]] && echo next || echo latest)
          for tarball in ./srelay-{native,embed}-{linux,win32,darwin}-*.tgz ./srelay-{native,embed,dsh}-"$version".tgz; do
            name=$(tar -xzOf "$tarball" package/package.json | jq -r .name)
            if [[ -z $(npm view "$name@$version" version 2>/dev/null) ]]; then
              npm publish "$tarball" --provenance --access public --tag "$tag"
            fi
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}

      - name: Attach the tarballs and their checksums to a release
        run: |
          sha256sum -- *.tgz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
