import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/{domain,services,plugin,project}/**/*.test.ts'],
          setupFiles: ['test/support/seed.ts'],
          // Importing Effect once for each worker, not for each file, saves a quarter of the run.
          isolate: false,
          maxWorkers: '100%',
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          globalSetup: ['test/support/prepare-hosts.ts'],
          // Each file boots real hosts, and a starved host misses its time windows.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 120_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
})
