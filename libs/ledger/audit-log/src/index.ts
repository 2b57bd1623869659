export * from './actions';
export { addAuditEntries, auditEntriesJson, insertAuditEntries } from './add-entries';
export * from './complete-until';
export * from './entry';
export * from './is-recorded';
export * from './read-entries';
export * from './schema';
