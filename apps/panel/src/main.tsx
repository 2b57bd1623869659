import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries';
import { App } from './app';
import { startSession } from './api/credential';
import { loadBrand } from './parts/brand';
import { applyTheme } from './parts/preferences';
import { guardPlace } from './address/place';
import { finishStaffSignIn } from './session/staff-sign-in';
import './styles/base.css';
import './styles/shell.css';
import './styles/parts.css';
import './styles/pages.css';
import './styles/report.css';

guardPlace();
startSession();
finishStaffSignIn();
applyTheme();
await loadBrand();

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
