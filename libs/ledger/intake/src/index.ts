export * from './accept';
export * from './event';
export type { Verdict } from './verdicts';
export * from './redrives';
export * from './rollbacks';
export * from './source-topics';
export { INTAKE_SCHEMA } from './store-events.sql';
export * from './table-leases';
