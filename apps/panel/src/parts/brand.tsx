import type { ReactNode } from 'react';

const BRAND_TIMEOUT_MS = 5_000;

export const brand = { name: 'Webhooks', color: '#4f46e5', staff_sign_in: false };

/**
 * Loads the operator's name, colour and logo. Call it before the first render, so that nothing shows in the wrong
 * colour. If it fails, the panel works with its defaults.
 */
export async function loadBrand(): Promise<void> {
  await fetch('/panel/brand.json', { signal: AbortSignal.timeout(BRAND_TIMEOUT_MS) })
    .then(async (response) => response.ok && Object.assign(brand, await response.json()))
    .catch(() => undefined);
  document.documentElement.style.setProperty('--brand', brand.color);
}

export function Brand(): ReactNode {
  return (
    <div className="brand">
      <img src="/panel/logo" alt="" />
      <span>{brand.name}</span>
    </div>
  );
}
