"""The HTTP door. `app.create_app` lists its parts; nothing here is loaded until a server is wanted."""
