export * from './database';
export * from './errors';
export { compareMigrations, type Schema } from './schema';
export { onlyRow, type Session, type Statement, statement } from './statement';
