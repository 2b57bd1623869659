export * from './database';
export * from './errors';
export { compareMigrations, type Schema } from './schema';
export { onlyRow, type Session, type Statement, statement, unprepared } from './statement';
