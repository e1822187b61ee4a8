// The MongoDB image runs this once, on an empty data folder. Sojourn's user can reach only its own database.
db.getSiblingDB('sojourn').createUser({ user: 'sojourn', pwd: process.env.MONGODB_PASSWORD, roles: ['readWrite'] });
