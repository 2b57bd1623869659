export * from './access.guard';
export * from './audit';
export * from './authenticator';
export * from './caller';
export * from './call';
export * from './identity';
export * from './permissions';
export { Costly, RequestTurns, whenOver } from './request-turns';
export { demandStanding, holdStanding } from './standing';
