export * from './ledger-port';
export * from './tenants-with-events';
