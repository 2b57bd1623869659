import { spawnSync } from 'node:child_process';
import { type Browser, launch } from 'puppeteer-core';

/** The program's path, or an empty string if it is not installed. */
export const FIREFOX = spawnSync('sh', ['-c', 'command -v firefox-esr || command -v firefox'], {
  encoding: 'utf8',
}).stdout.trim();

/**
 * A stock Firefox that resolves no name, and so reaches only loopback. Puppeteer drives it by WebDriver BiDi, because
 * Playwright sends commands that the ESR lacks.
 */
export function launchFirefox(): Promise<Browser> {
  return launch({
    browser: 'firefox',
    executablePath: FIREFOX,
    acceptInsecureCerts: true,
    defaultViewport: { width: 1280, height: 860 },
    extraPrefsFirefox: {
      'intl.accept_languages': 'en-GB',
      'network.dns.disabled': true,
      'network.trr.mode': 5,
      'network.proxy.type': 0,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
    },
    // With this, Firefox stops rather than connect to an outside address.
    env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: '1' },
  });
}
