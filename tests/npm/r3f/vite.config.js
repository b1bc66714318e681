export default {
  esbuild: { jsx: "automatic" },
  build: { outDir: "../build/r3f", emptyOutDir: true, sourcemap: true, chunkSizeWarningLimit: 10_000 },
};
