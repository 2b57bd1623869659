export * from './actions';
export { addAuditEntries, auditEntriesJson, insertAuditEntries } from './add-entries';
export * from './entry';
export * from './schema';
