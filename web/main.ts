import { mount } from 'svelte';
import App from './App.svelte';
import './style/controls.css';
import './style/tables.css';
import './style/theme.css';

mount(App, { target: document.getElementById('app') as HTMLElement });
