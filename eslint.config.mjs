import { builtinModules } from 'node:module';
import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import typescript from 'typescript-eslint';

const TESTS = ['**/*.spec.ts', 'e2e/{harness,journeys}/**/*.ts', '**/test/**/*.ts'];

const mayImport = (sourceTag, tags) => ({ sourceTag, onlyDependOnLibsWithTags: tags });

/** From the top down. A project imports from its own layer and from those below it. */
const LAYERS = ['layer:api', 'layer:ledger', 'layer:platform', 'layer:domain'];
const BELOW_LEDGER = ['layer:platform', 'layer:domain'];
const SHARED_LEDGER = ['ledger:core', 'ledger:directory', 'ledger:audit-log'];

/** A project must satisfy the rule of every tag that its project.json gives it. */
const BOUNDARIES = [
  mayImport('layer:tooling', ['*']),
  mayImport('layer:composition', ['layer:service', 'layer:shipped', ...LAYERS]),
  mayImport('layer:service', LAYERS),
  ...LAYERS.map((layer, place) => mayImport(layer, LAYERS.slice(place))),
  // This code runs in other people's programs, so it imports no other project.
  mayImport('layer:shipped', []),
  // The panel runs in a browser, and takes the API's types from the client.
  mayImport('layer:browser', ['layer:shipped']),

  mayImport('service:fanout', ['layer:api', 'ledger:intake', ...SHARED_LEDGER, ...BELOW_LEDGER]),
  mayImport('service:dispatcher', ['layer:api', 'ledger:dispatch', ...SHARED_LEDGER, ...BELOW_LEDGER]),
  mayImport('service:history', ['layer:api', 'ledger:history', ...SHARED_LEDGER, ...BELOW_LEDGER]),
  mayImport('service:subscriptions', [
    'layer:api',
    'ledger:port',
    'ledger:directory',
    'ledger:audit-log',
    ...BELOW_LEDGER,
  ]),
  ...['ledger:intake', 'ledger:dispatch', 'ledger:history', 'ledger:core'].map((part) =>
    mayImport(part, [...SHARED_LEDGER, ...BELOW_LEDGER]),
  ),
  mayImport('ledger:directory', BELOW_LEDGER),
  mayImport('ledger:audit-log', BELOW_LEDGER),
];

/** Of Node's modules, domain code may import only `node:buffer`, `node:crypto` and `node:vm`, which reach nothing outside the process. */
const NO_IO = {
  regex: `^(node:(?!(buffer|crypto|vm)$)|@nestjs/|(pg|typeorm|kafkajs|undici|fastify|pino|${builtinModules.join('|')})$)`,
  message: 'Domain code does no I/O. Take the data as an argument.',
};

/** Each of these packages is known to one library alone. */
const confined = (name, home) => ({ name, message: `Use ${home}.` });

export default typescript.config(
  { ignores: ['dist', '.nx', '.aviso', 'coverage', '**/generated'] },
  js.configs.recommended,
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: {
      globals: {
        console: 'readonly',
        process: 'readonly',
        require: 'readonly',
        module: 'readonly',
        __dirname: 'readonly',
      },
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.strict],
    rules: {
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: TESTS,
    plugins: { '@nx': nx },
    languageOptions: { parserOptions: { project: ['./tsconfig.json', './apps/panel/tsconfig.json'] } },
    rules: {
      '@nx/enforce-module-boundaries': ['error', { depConstraints: BOUNDARIES }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/await-thenable': 'error',
    },
  },
  {
    files: ['apps/panel/src/**/*.{ts,tsx}'],
    ignores: [...TESTS, 'apps/panel/src/storage.ts'],
    rules: {
      'no-restricted-globals': [
        'error',
        ...['localStorage', 'sessionStorage'].map((name) => ({
          name,
          message: 'It can throw in a frame. Use storage.ts.',
        })),
      ],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: [...TESTS, 'libs/platform/kafka/**'],
    rules: { 'no-restricted-imports': ['error', confined('kafkajs', '@aviso/kafka')] },
  },
  {
    files: ['libs/domain/**/*.ts'],
    ignores: TESTS,
    rules: {
      'no-restricted-imports': ['error', { patterns: [NO_IO] }],
      'no-restricted-globals': ['error', 'fetch', 'console', 'require'],
      'no-restricted-properties': ['error', { object: 'process', allowProperties: ['cpuUsage'] }],
    },
  },
);
