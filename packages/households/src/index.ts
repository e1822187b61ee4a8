export {
  addExpectation,
  changeExpectation,
  deleteExpectation,
  mayManage,
  watchedPlace,
} from './expectations/manage.ts';
export { type FollowerChannel, followerChannels, setFollowing, standingFollows } from './following.ts';
