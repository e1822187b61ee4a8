// The health check. Transactions need a replica set, so the first check that reaches the server makes it one.
db.getSiblingDB('admin').auth('root', process.env.MONGO_INITDB_ROOT_PASSWORD);
if (!db.hello().setName)
  db.adminCommand({ replSetInitiate: { _id: 'rs0', members: [{ _id: 0, host: 'mongodb:27017' }] } });
quit(db.hello().isWritablePrimary ? 0 : 1);
