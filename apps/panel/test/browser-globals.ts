// Some modules read these as they load, so a test imports this file first.
const kept = new Map();
const globals = {
  document: { documentElement: {} },
  localStorage: {
    getItem: (name) => kept.get(name) ?? null,
    setItem: (name, value) => kept.set(name, value),
  },
  sessionStorage: { setItem: () => {} },
  self: globalThis,
  top: globalThis,
  location: { pathname: '/panel' },
  navigator: { languages: ['fr-FR', 'en-GB', 'es-ES'] },
};

for (const [name, value] of Object.entries(globals)) Object.defineProperty(globalThis, name, { value });
