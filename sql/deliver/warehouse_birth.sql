-- When the warehouse was made. That stays the same through every night, cleaning and backup, and differs between warehouses.
SELECT epoch_us(min(applied_at)) FROM schema_migrations;
