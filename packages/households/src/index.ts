export {
  addExpectation,
  changeExpectation,
  deleteExpectation,
  mayManage,
  watchedPlace,
} from './expectations/manage.ts';
