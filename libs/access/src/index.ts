export * from './access.guard';
export * from './authenticator';
export * from './caller';
export * from './call';
