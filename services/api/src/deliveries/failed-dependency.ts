import { SendFailure } from '@sojourn/destinations/failure';
import { HttpError } from '../http/errors.ts';

const FAILED_DEPENDENCY = 424;

/** For requests that wait on a destination, whose failure is no fault of Sojourn's. */
export function orFailedDependency<Result>(request: Promise<Result>): Promise<Result> {
  return request.catch((error) => {
    throw error instanceof SendFailure ? new HttpError(FAILED_DEPENDENCY, error.message) : error;
  });
}
