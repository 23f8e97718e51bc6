<?php
// Print what Laravel's own router makes of routes/web.php and routes/api.php, without booting the application.
// So the prefix `api` is given here, and not found.
require 'Illuminate/autoload.php';

$container = new Illuminate\Container\Container();
$router = new Illuminate\Routing\Router(new Illuminate\Events\Dispatcher($container), $container);
$container->instance('router', $router);
Illuminate\Support\Facades\Facade::setFacadeApplication($container);
class_alias(Illuminate\Support\Facades\Route::class, 'Route');

$router->group([], "$argv[1]/routes/web.php");
$router->group(['prefix' => 'api'], "$argv[1]/routes/api.php");
$listed = [];
foreach ($router->getRoutes() as $route) {
    $methods = count($route->methods()) === 7 ? ['ANY'] : array_diff($route->methods(), ['HEAD']);
    foreach ($methods as $method) {
        $listed[] = [$method, '/' . ltrim($route->uri(), '/')];
    }
}
echo json_encode($listed);
