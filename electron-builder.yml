# Build with `npm run package`. See docs/installing.md.
appId: app.sightline.desktop
productName: Sightline
copyright: Copyright © The Sightline authors
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  output: release
publish: null

# The sandbox, ripgrep and the PTY start programs by path, which nothing inside an archive has.
asar: false
# Every native module comes prebuilt for Node-API, and only for the machine that installed it.
npmRebuild: false
afterPack: build/after-pack.js
electronLanguages: [en-US, en]

# `dependencies` and `optionalDependencies` are added to these.
files:
  - bin
  - dist
  - prompts
  - scripts/electron-runtime.js
  - LICENSE
  - "!**/node_modules/**/*.{map,ts,cts,mts,pdb,gyp}"
  - "!**/node_modules/node-addon-api/**"
  - "!**/node_modules/zod/src/**"
  - "!**/node_modules/@parcel/watcher/{scripts,src}/**"
  - "!**/node_modules/better-sqlite3/{build,deps,src}/**"
  - "!**/node_modules/better-sqlite3/prebuilds/!(${platform}-${arch}.node)"
  - "!**/node_modules/node-pty/{scripts,src,third_party}/**"
  - "!**/node_modules/node-pty/prebuilds/!(${platform}-${arch})/**"
  - "!**/node_modules/web-tree-sitter/debug/**"
  - "!**/node_modules/@anthropic-ai/sandbox-runtime/vendor/srt-win/!(${arch})/**"
  - "!**/node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/!(${arch})/**"
  # CUDA would add over 500 MB, and Vulkan drives the same cards.
  - "!**/node_modules/@node-llama-cpp/!(${os}-${arch}|${os}-${arch}-vulkan|${os}-${arch}-metal)/**"
  - "!**/node_modules/node-llama-cpp/llama/gitRelease.bundle"

linux:
  target: [AppImage, deb]
  executableName: sightline
  category: Development
  maintainer: The Sightline authors
  vendor: The Sightline authors
  syncDesktopName: true
appImage:
  # The default is --no-sandbox.
  executableArgs: []
deb:
  appArmorProfile: build/apparmor-profile
  depends:
    [
      bubblewrap,
      git,
      socat,
      libasound2t64 | libasound2,
      libgbm1,
      libgtk-3-0,
      libnotify4,
      libnss3,
      libxss1,
      libxtst6,
      xdg-utils,
    ]

mac:
  target: dmg
  category: public.app-category.developer-tools
  entitlements: build/entitlements.plist
  entitlementsInherit: build/entitlements.plist
  extendInfo:
    # The Dock then takes a dropped folder, and Finder still opens folders itself.
    CFBundleDocumentTypes:
      - CFBundleTypeName: Folder
        CFBundleTypeRole: Editor
        LSHandlerRank: Alternate
        LSItemContentTypes: [public.folder]
  extraResources:
    - { from: build/sightline, to: bin/sightline }

win:
  target: nsis
  extraFiles:
    - { from: build/sightline.cmd, to: bin/sightline.cmd }
