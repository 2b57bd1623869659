import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import typescript from 'typescript-eslint';

const TESTS = ['**/*.spec.ts', 'apps/e2e/**/*.ts', '**/test/**/*.ts'];

/** Each of these packages is known to one library alone. */
const confined = (name, home) => ({ name, message: `Use ${home}.` });

export default typescript.config(
  { ignores: ['dist', '.nx', '.aviso', 'coverage', '**/generated'] },
  js.configs.recommended,
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: {
      globals: { console: 'readonly', process: 'readonly', require: 'readonly', module: 'readonly' },
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [typescript.configs.strict],
    plugins: { '@nx': nx },
    rules: {
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@nx/enforce-module-boundaries': [
        'error',
        {
          depConstraints: [
            { sourceTag: 'type:composition', onlyDependOnLibsWithTags: ['type:service', 'type:library'] },
            { sourceTag: 'type:service', onlyDependOnLibsWithTags: ['type:library'] },
            { sourceTag: 'type:library', onlyDependOnLibsWithTags: ['type:library'] },
          ],
        },
      ],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: TESTS,
    languageOptions: { parserOptions: { project: ['./tsconfig.json', './apps/panel/tsconfig.json'] } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/await-thenable': 'error',
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: [...TESTS, 'libs/kafka/**'],
    rules: { 'no-restricted-imports': ['error', confined('kafkajs', '@aviso/kafka')] },
  },
);
