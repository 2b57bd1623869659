const { readFileSync } = require('node:fs');
const { paths } = require('./tsconfig.base.json').compilerOptions;

const swc = JSON.parse(readFileSync(`${__dirname}/.swcrc`, 'utf8'));
// The compiler resolves the `@aviso/*` aliases, because Jest's own mapping does not reach a global set-up.
const compiler = ['@swc/jest', { ...swc, jsc: { ...swc.jsc, baseUrl: __dirname, paths }, swcrc: false }];

/** A test's file name says which servers it needs. A run starts only those that its tests need. */
function level(displayName, testMatch) {
  return {
    displayName,
    testMatch,
    testEnvironment: 'node',
    transform: { '\\.ts$': compiler },
    // An `import()` names the compiled file, which does not exist beside the source.
    moduleNameMapper: { '^\\./decoders\\.js$': './decoders' },
    modulePathIgnorePatterns: ['<rootDir>/dist', '<rootDir>/.nx'],
    ...(!['unit', 'queues'].includes(displayName) && {
      globalSetup: `<rootDir>/e2e/harness/src/run/set-up-${displayName}.ts`,
      globalTeardown: '<rootDir>/e2e/harness/src/run/tear-down.ts',
    }),
  };
}

module.exports = {
  testTimeout: 120_000,
  // Many tests wait for a server's timeout, so two cores have room for a third.
  maxWorkers: 3,
  testSequencer: `${__dirname}/e2e/harness/src/run/sequencer.js`,
  projects: [
    level('unit', ['<rootDir>/**/*.spec.ts', '!**/*.{postgres,kafka,queues}.spec.ts', '!**/e2e/journeys/**']),
    level('postgres', ['<rootDir>/**/*.postgres.spec.ts']),
    level('kafka', ['<rootDir>/**/*.kafka.spec.ts']),
    // Each of these files starts a customer's broker, or an S3 server, for itself.
    level('queues', ['<rootDir>/**/*.queues.spec.ts']),
    level('journeys', ['<rootDir>/e2e/journeys/src/**/*.spec.ts']),
  ],
};
