export default {
  build: {
    outDir: "../build/babylon-vite",
    emptyOutDir: true,
    sourcemap: true,
    chunkSizeWarningLimit: 10_000,
  },
};
