name: Packages

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: [.github/workflows/packages.yml, bin/**, build/**, electron-builder.yml, package-lock.json, scripts/**]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    # Native modules are installed for one system and processor, so each package is built on its own kind of machine.
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm ci

      - name: Build
        run: npm run package -- "-c.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" -c.mac.identity=-
        env:
          # The signature is ad hoc, so a pull request's build exposes no certificate.
          CSC_FOR_PULL_REQUEST: true

      - name: Install the deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xauth ./release/*.deb
          echo SIGHTLINE_TEST_COMMAND=/usr/bin/sightline >> "$GITHUB_ENV"
      - name: Install the dmg
        if: runner.os == 'macOS'
        run: |
          hdiutil attach release/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/dmg"
          ditto "$RUNNER_TEMP/dmg/Sightline.app" /Applications/Sightline.app
          echo SIGHTLINE_TEST_COMMAND=/Applications/Sightline.app/Contents/Resources/bin/sightline >> "$GITHUB_ENV"
      - name: Run the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item release/*.exe).FullName -ArgumentList '/S', '/D=C:\Sightline' -Wait
          Add-Content $env:GITHUB_ENV 'SIGHTLINE_TEST_COMMAND=C:\Sightline\bin\sightline.cmd'

      # On Ubuntu, AppArmor still restricts user namespaces here, so this tries the deb's profile too.
      - name: Try the installed app
        run: npm run test:package

      - name: Try the AppImage, the folder and the npm installs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y libfuse2t64
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          SIGHTLINE_TEST_COMMAND=$(realpath release/*.AppImage) npm run test:package
          SIGHTLINE_TEST_COMMAND='' npm run test:package

      - uses: actions/upload-artifact@v4
        with:
          name: sightline-${{ runner.os }}
          if-no-files-found: error
          path: |
            release/*.AppImage
            release/*.deb
            release/*.dmg
            release/*.exe
