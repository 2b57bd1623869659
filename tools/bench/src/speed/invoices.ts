import { randomBytes, randomInt } from 'node:crypto';
import { dataOf } from './workload';

const PRODUCTS = [
  'Café molido',
  'Azúcar blanca',
  'Cemento gris',
  'Papel bond',
  'Flete local',
  'Aceite vegetal',
];

export interface InvoiceShape {
  readonly lines: number;
  readonly signatureBytes: number;
}

/** About 4.5 kB. */
export const USUAL_INVOICE: InvoiceShape = { lines: 22, signatureBytes: 512 };
/** About 34 kB. */
export const LONG_INVOICE: InvoiceShape = { lines: 200, signatureBytes: 2_048 };
/** About 100 kB. */
export const LARGE_INVOICE: InvoiceShape = { lines: 640, signatureBytes: 2_048 };

/** How many different sets of lines `quickInvoices` goes through. It is a prime, so each tenant gets all of them. */
const STOCK = 251;

/** A whole invoice as JSON: lines with random amounts, and a signature that does not compress. */
export function invoiceOf(serial: number, shape: InvoiceShape): string {
  return dataOf(serial, contentOf(shape));
}

/** Makes invoices from lines that were drawn beforehand, since drawing them costs about as much as posting them. */
export function quickInvoices(shape: InvoiceShape): (serial: number) => string {
  const stock: string[] = [];
  return (serial) => dataOf(serial, (stock[serial % STOCK] ??= contentOf(shape)));
}

function contentOf(shape: InvoiceShape): string {
  const lines = Array.from({ length: shape.lines }, (_, index) => {
    const [cantidad, cents] = [randomInt(1, 50), randomInt(100, 50_000)];
    return {
      numItem: index + 1,
      codigo: `P-${randomInt(10_000, 99_999)}`,
      descripcion: PRODUCTS[randomInt(PRODUCTS.length)],
      cantidad,
      uniMedida: 59,
      precioUni: cents / 100,
      ventaGravada: (cantidad * cents) / 100,
      tributos: ['20'],
    };
  });
  const firma = randomBytes(shape.signatureBytes).toString('base64');
  return `"cuerpoDocumento":${JSON.stringify(lines)},"firma":"${firma}",`;
}
