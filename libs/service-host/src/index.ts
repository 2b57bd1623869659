export { HostModule } from './host.module';
export { Readiness } from './readiness';
export * from './start-services';
export { SCHEMAS, type Storage, whenReachable } from './storage';
