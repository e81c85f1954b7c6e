import { createRoot } from 'react-dom/client';
import { App } from './shell/app';
import { applyTheme, storedTheme } from './shell/theme';

applyTheme(storedTheme());
const root = document.getElementById('app');
if (root) createRoot(root).render(<App />);
