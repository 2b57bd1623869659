const { readFileSync } = require('node:fs');

const shared = {
  testEnvironment: 'node',
  transform: { '\\.ts$': ['@swc/jest', { ...JSON.parse(readFileSync('.swcrc', 'utf8')), swcrc: false }] },
  moduleNameMapper: { '^@aviso/(.*)$': '<rootDir>/libs/$1/src/index.ts' },
  modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.nx'],
};

module.exports = {
  testTimeout: 120_000,
  maxWorkers: 2,
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['<rootDir>/{apps,libs}/*/src/**/*.spec.ts', '!**/apps/e2e/**'],
    },
    {
      ...shared,
      displayName: 'e2e',
      testMatch: ['<rootDir>/apps/e2e/src/**/*.spec.ts'],
      globalSetup: '<rootDir>/apps/e2e/src/harness/start-infra.ts',
      globalTeardown: '<rootDir>/apps/e2e/src/harness/stop-infra.ts',
    },
  ],
};
