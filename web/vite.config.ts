import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

export default defineConfig({
  // Relative addresses let dist/ work from any sub-path.
  base: "./",
  build: { target: "es2022", chunkSizeWarningLimit: 600, license: { fileName: "licenses.md" } },
  plugins: [
    // Writes sw.js, which keeps all of dist/ for use offline. A new build takes over at the next load.
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: {
        globPatterns: ["**/*"],
        maximumFileSizeToCacheInBytes: 32 << 20,
        navigateFallback: null,
        inlineWorkboxRuntime: true,
        clientsClaim: true,
        skipWaiting: true,
      },
    }),
  ],
  server: { host: "127.0.0.1", fs: { allow: [".", "../examples", "../docs", "../README.md"] } },
  preview: { host: "127.0.0.1" },
});
