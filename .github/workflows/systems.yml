name: Systems

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.longpaths true
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - name: Train with the command's archive
        run: |
          mvn -B -q -Prelease package -Dmaven.test.skip -Dmaven.javadoc.skip -pl cli -am
          tar -xzf cli/target/graphflux-*.tar.gz -C cli/target
          launcher=$(echo cli/target/graphflux-*/bin/graphflux)
          [[ $RUNNER_OS != Windows ]] || launcher+=.cmd
          "$launcher" generate --nodes 2000 --out cli/target/data
          "$launcher" train cli/target/data --epochs 2 --checkpoint cli/target/run --json >train.json
          grep -o '"weights_sha256":"[0-9a-f]*"' train.json >"weights-$RUNNER_OS"
      - uses: actions/upload-artifact@v4
        with:
          name: weights-${{ runner.os }}
          path: weights-*
      - name: Test
        run: mvn -B --no-transfer-progress --fail-at-end verify -pl cli -am

  same-weights:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: cmp weights-Linux weights-macOS && cmp weights-Linux weights-Windows
