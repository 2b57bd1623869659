export * from './access.guard';
export * from './audit';
export * from './authenticator';
export * from './caller';
export * from './call';
export { type Asked, GivesPayloads } from './payload-reads';
export * from './permissions';
export { Costly, RequestTurns, whenOver } from './request-turns';
export { demandStanding, holdStaffStanding, holdStanding } from './standing';
