/** Inside the 30 s that Kubernetes allows. Work that is cut off resumes as it does after a crash. */
export const LONGEST_STOP_MS = 25_000;

/** Resolves at the first request to stop. Later ones are ignored, since a terminal and a supervisor may both send one. */
export function stopSignal(longestStopMs = LONGEST_STOP_MS): Promise<void> {
  return new Promise<void>((resolve) => {
    process.on('SIGTERM', resolve).on('SIGINT', resolve);
  }).then(() => void setTimeout(() => process.exit(1), longestStopMs));
}
