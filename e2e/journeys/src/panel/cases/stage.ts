import type { BrowserContextOptions, Page } from 'playwright-core';
import type { useInstallation } from '@aviso/harness';
import type { useBrowser } from '../browser';

/** The installation and the browser that all the cases share. Each case makes tenants of its own. */
export interface Stage {
  readonly aviso: ReturnType<typeof useInstallation>;
  readonly open: ReturnType<typeof useBrowser>;
  /** The URL of a path in the panel. */
  readonly panel: (path?: string) => string;
  /** Opens a path in a new browser, and signs in there with a key. */
  readonly signIn: (key: string, path?: string, options?: BrowserContextOptions) => Promise<Page>;
}
