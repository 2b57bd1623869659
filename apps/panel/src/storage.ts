/** Whether the panel is inside a page of the provider's own site. */
export const isFramed = self !== top;

/** What a frame keeps: the values of each storage, by name. */
type Kept = Record<'tab' | 'browser', Record<string, string>>;

const kept: Kept = (isFramed && (history.state as { kept?: Kept } | null)?.kept) || { tab: {}, browser: {} };

/**
 * Writes what a frame keeps into its current entry of the history, where a reload finds it. Call this after each
 * navigation, because the router makes entries that lack it.
 */
export function keepForReload(): void {
  if (isFramed) history.replaceState({ ...history.state, kept }, '');
}

function frameStorage(values: Record<string, string>): PanelStorage {
  return {
    names: () => Object.keys(values),
    getItem: (name) => values[name] ?? null,
    setItem(name, value) {
      values[name] = value;
      keepForReload();
    },
    removeItem(name) {
      Reflect.deleteProperty(values, name);
      keepForReload();
    },
  };
}

function webStorage(storage: Storage): PanelStorage {
  return {
    names: () => Object.keys(storage),
    getItem: (name) => storage.getItem(name),
    setItem: (name, value) => storage.setItem(name, value),
    removeItem: (name) => storage.removeItem(name),
  };
}

export interface PanelStorage extends Pick<Storage, 'getItem' | 'setItem' | 'removeItem'> {
  names(): string[];
}

// A frame never touches the browser's storages. Where third-party cookies are blocked, even naming one can throw. Where
// they work, two frames of a page would share a credential, and the site's next user would find the last one's link.

/** Lasts as long as the tab. */
export const tabStorage = isFramed ? frameStorage(kept.tab) : webStorage(sessionStorage);
/** Is shared by the browser's tabs, and outlasts them. A frame shares it with nothing. */
export const browserStorage = isFramed ? frameStorage(kept.browser) : webStorage(localStorage);
