import { type CSSVariablesResolver, createTheme } from '@mantine/core';

const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif';
const closeButtonProps = { 'aria-label': 'Close' };
// A dialog that faded out could be submitted again meanwhile.
const transitionProps = { transition: 'fade-down', duration: 200, exitDuration: 0 };

// Components are named here, never imported, so that each is loaded only by the pages that use it.
export const theme = createTheme({
  colors: {
    sea: ['#e6f7f4', '#cdeee9', '#9fdfd5', '#6fd0c2', '#45c1b0', '#27b09e', '#179a8a', '#0f8578', '#0b7469', '#085a52'],
    dark: [
      '#e3e9ea',
      '#c2cccf',
      '#9eacb0',
      '#75858a',
      '#3a474c',
      '#2e393d',
      '#242d31',
      '#1a2124',
      '#131819',
      '#0d1112',
    ],
    amber: [
      '#fff7e6',
      '#fdeccb',
      '#fbdba0',
      '#f8c877',
      '#f5b04c',
      '#e59a2b',
      '#cc8114',
      '#b86d06',
      '#a85a00',
      '#824500',
    ],
    red: ['#fdf0ef', '#fbdfdd', '#f7bfbb', '#f59c96', '#f17c75', '#ea5d55', '#df463e', '#d0372f', '#bd2c25', '#9c211b'],
  },
  primaryColor: 'sea',
  primaryShade: 8,
  autoContrast: true,
  fontFamily: FONT,
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  headings: {
    fontFamily: FONT,
    fontWeight: '650',
    sizes: { h1: { fontSize: '1.65rem' }, h2: { fontSize: '1.125rem' }, h3: { fontSize: '1rem' } },
  },
  components: {
    Anchor: { defaultProps: { underline: 'always' } },
    Badge: { defaultProps: { variant: 'light', tt: 'none', fw: 600 } },
    Card: { defaultProps: { withBorder: true, radius: 'lg', padding: 'lg' } },
    Drawer: { defaultProps: { closeButtonProps } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'error', 'description'] } },
    Modal: { defaultProps: { centered: true, radius: 'lg', padding: 'lg', closeButtonProps, transitionProps } },
    Notification: { defaultProps: { withBorder: true, closeButtonProps } },
  },
});

/** Mantine's own greys and reds fall short of WCAG's contrast ratio of 4.5 to 1. */
export const colourVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    '--mantine-color-text': '#1a2427',
    '--mantine-color-dimmed': '#55656a',
    '--mantine-color-placeholder': '#6b797e',
    '--mantine-color-error': colors.red[8],
    '--mantine-color-default-border': '#d8e0e1',
    '--canvas': '#f4f7f7',
  },
  dark: {
    '--mantine-color-placeholder': '#8b9a9f',
    '--mantine-color-error': colors.red[3],
    '--mantine-color-sea-light': '#17423f',
    '--mantine-color-sea-light-hover': '#1b514c',
    '--mantine-color-amber-light': '#3a3222',
    '--mantine-color-amber-light-color': '#f8c877',
    '--canvas': colors.dark[8],
  },
});
