export { type EnvironmentVariables, SettingsError } from './variables';
export * from './local-settings';
export * from './settings';
export type { OAuthSettings } from './oauth-settings';
